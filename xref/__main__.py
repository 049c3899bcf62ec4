from xref.cli import main

main(prog_name="xref")
