from feedspiders.cli import main

main()
