"""GitHook's URL and environment, given to a real git that talks to a real server."""

from pathlib import Path

import pytest
from airflow.providers.git.hooks.git import GitHook
from airflow.sdk import Connection, Variable
from git import Actor, GitCommandError, Repo


def commit(repository, text):
    Path(repository.working_dir, "model.sql").write_text(text)
    repository.index.add("model.sql")
    author = Actor("Leoflow", "leoflow@example.org")
    return repository.index.commit(text, author=author, committer=author)


@pytest.fixture
def origin(unique_name, tmp_path):
    """A repository on the server. Its tag v1 is one commit behind main."""
    work = Repo.init(tmp_path / "work", initial_branch="main")
    work.create_tag("v1", commit(work, "SELECT 1"))
    commit(work, "SELECT 2")
    return work.clone(Path(Variable.get("git_repositories"), f"{unique_name}.git"), bare=True)


@pytest.fixture
def url(origin):
    server = Connection.get("git_default")
    return f"http://{server.host}:{server.port}/{Path(origin.git_dir).name}"


@pytest.fixture
def clone(tmp_path):
    def clone(hook, **options):
        with hook.configure_hook_env():
            return Repo.clone_from(hook.repo_url, tmp_path / "clone", env=hook.env, **options)

    return clone


def model(repository):
    return Path(repository.working_dir, "model.sql").read_text()


def test_a_token_full_of_punctuation_clones_a_private_repository(url, clone, delivered_password):
    hook = GitHook(repo_url=url)
    assert hook.auth_token == delivered_password("git_default")
    assert model(clone(hook)) == "SELECT 2"


def test_the_url_can_be_the_connections_host(url, clone, derive_connection):
    hook = GitHook(derive_connection("git_default", host=url, port=None))
    assert model(clone(hook, branch="v1")) == "SELECT 1"


def test_a_commit_is_pushed(origin, url, clone):
    hook = GitHook(repo_url=url)
    repository = clone(hook)
    pushed = commit(repository, "SELECT 3")
    with hook.configure_hook_env(), repository.git.custom_environment(**hook.env):
        repository.git.push("origin", "main")
    assert origin.commit("main").hexsha == pushed.hexsha


def test_a_wrong_token_is_refused(url, clone, derive_connection):
    with pytest.raises(GitCommandError, match="Authentication failed"):
        clone(GitHook(derive_connection("git_default", password="wrong"), repo_url=url))


def test_with_no_token_git_fails_instead_of_asking(url, clone, derive_connection):
    with pytest.raises(GitCommandError, match="could not read Username"):
        clone(GitHook(derive_connection("git_default", password=None), repo_url=url))


def test_a_missing_repository_is_an_error(url, clone):
    with pytest.raises(GitCommandError, match="not found"):
        clone(GitHook(repo_url=url.replace(".git", "-missing.git")))


def test_a_repository_on_disk_needs_no_server(origin, clone):
    assert model(clone(GitHook(repo_url=origin.git_dir))) == "SELECT 2"
