"""The start and end of the `xref` process."""

import gc

# Commands make many objects and few cycles. The default of 700 costs a search 7 % of its time.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def run() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from xref.cli import main

    try:
        main(prog_name="xref")
    finally:
        gc.freeze()  # Python would search every object for cycles several times on its way out.


if __name__ == "__main__":
    run()
