import gc
import signal
import sys

lazy from pgveil.cli import main as cli


def main() -> None:
    try:
        cli.main()
    except KeyboardInterrupt:  # while the command line was still being imported
        sys.exit(128 + signal.SIGINT)
    finally:
        gc.freeze()  # or Python would spend 0.1 s on collecting the modules as it exits


if __name__ == "__main__":
    main()
