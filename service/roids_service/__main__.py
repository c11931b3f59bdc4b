"""`python -m roids_service`: the `roids` command."""

from roids_service.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
