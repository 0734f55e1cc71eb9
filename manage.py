#!/usr/bin/env python
"""Django's commands, on the installation in TALLYROW_HOME. The same as `tallyrow manage`."""

import sys

from tallyrow.cli.main import main

if __name__ == "__main__":
    sys.argv.insert(1, "manage")
    main()
