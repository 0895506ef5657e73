import pytest

from leoflow_compat.system.failure import with_reason

FRAMES = '  File "server.py", line 1, in <module>\n    main()\n' * 9
PYTHON = f"0 error pages\nTraceback (most recent call last):\n{FRAMES}KeyError: 'TOKEN'\n"
NODE = "Error: listen EACCES\n" + "    at Server.listen (net:1)\n" * 20 + "\nNode.js v24.16.0\n"
MYSQL = "[System] starting\n[ERROR] unknown variable 'x'\n[ERROR] Aborting\n[System] Shutdown\n"


@pytest.mark.parametrize(
    ("output", "headline"),
    [
        (PYTHON, "It exited: KeyError: 'TOKEN'"),
        (NODE, "It exited: Error: listen EACCES"),
        (MYSQL, "It exited: [ERROR] unknown variable 'x'"),
        ("starting\nbad config\n", "It exited: bad config"),
        ("\n", "It exited. It said nothing."),
    ],
    ids=["python", "node", "mysql", "plain", "silent"],
)
def test_the_first_line_gives_the_programs_reason(output, headline):
    assert with_reason("It exited", output).splitlines()[0] == headline
