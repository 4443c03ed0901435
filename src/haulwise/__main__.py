from haulwise.cli import main

main()
