from gridsift.cli.main import main

main()
