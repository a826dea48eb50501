from git_kaizen.cli.main import main

main()
