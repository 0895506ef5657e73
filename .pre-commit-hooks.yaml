# A change to any module or project file can break a DAG, so both hooks check the whole repository.
- id: leoflow-compat-check
  name: leoflow-compat check
  description: Load each Leoflow project's DAG in its real environment.
  entry: leoflow-compat check
  language: python
  files: \.(py|ya?ml)$
  pass_filenames: false
- id: leoflow-compat-check-quick
  name: leoflow-compat check --quick
  description: Check each Leoflow project's DAG with nothing installed.
  entry: leoflow-compat check --quick
  language: python
  files: \.(py|ya?ml)$
  pass_filenames: false
