from tlpkg.cli import main

main(prog_name="tlpkg")
