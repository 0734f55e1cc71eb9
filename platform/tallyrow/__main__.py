from tallyrow.cli.main import main

main()
