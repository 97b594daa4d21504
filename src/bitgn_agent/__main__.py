"""`python -m bitgn_agent` is the `bitgn-agent` command."""

from bitgn_agent.cli import main

main()
