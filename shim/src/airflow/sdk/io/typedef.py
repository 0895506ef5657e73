Properties = dict[str, str]
