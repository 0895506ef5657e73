import pytest

from leoflow_compat.system.uv import _failure


def test_the_headline_of_a_failed_build_is_the_same_whichever_package_fails_first():
    headlines = set()
    for package in ("krb5", "gssapi"):
        error = _failure("install", f"Failed to build `{package}==1.0`")
        headline, detail, *_ = str(error).splitlines()
        headlines.add(headline)
        assert detail == f"The first to fail was {package}."
    assert headlines == {"Could not install: a package has no wheel and did not build."}


@pytest.mark.parametrize("compiler", ["", " "])
def test_an_empty_cc_means_the_usual_compiler(monkeypatch, compiler):
    monkeypatch.setenv("CC", compiler)
    monkeypatch.setenv("PATH", "/nowhere")
    assert "there is no C compiler" in str(_failure("install", "Failed to build `krb5==1.0`"))
