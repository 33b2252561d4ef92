from skiff.frontdoor import main

main()
