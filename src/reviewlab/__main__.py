from reviewlab.cli import main

main()
