import sys

from leoflow_compat.cli.main import main

sys.exit(main())
