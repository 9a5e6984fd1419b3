import signal
import sys

lazy from pgveil.cli import main as cli


def main() -> None:
    try:
        cli.main()
    except KeyboardInterrupt:  # while the command line was still being imported
        sys.exit(128 + signal.SIGINT)


if __name__ == "__main__":
    main()
