"""``python -m moocmp`` runs the command."""

from moocmp.cli import main

if __name__ == "__main__":
    main()
