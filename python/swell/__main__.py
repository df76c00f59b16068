from swell.program import main

main()
