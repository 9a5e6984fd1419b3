from pgveil.cli.main import main

main()
