from socketassist.cli import main

main()
