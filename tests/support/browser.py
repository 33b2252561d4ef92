"""A stand-in for BROWSER: opens the address and follows its redirects, as a user who is logged in already would."""

import shlex
import sys
import urllib.request

COMMAND = shlex.join([sys.executable, "-S", __file__])

if __name__ == "__main__":
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sys.argv[1]).read()
