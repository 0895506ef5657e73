import pytest

from leoflow_compat.errors import CompatError
from leoflow_compat.services import external


@pytest.mark.parametrize(
    "url",
    ["hunter2", "mysql://u:hunter2@h", "postgres://u:hunter2/x@h", "postgres://u:1#hunter2@h"],
)
def test_a_bad_server_url_is_refused_without_showing_it(url):
    with pytest.raises(CompatError, match="LEOFLOW_COMPAT_POSTGRES_URL") as caught:
        external.parse("postgres", url)
    assert "hunter2" not in str(caught.value)
