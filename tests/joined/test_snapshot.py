"""All that is extracted from assembly and Kconfig. UPDATE_SNAPSHOTS=1 records it anew."""

from pathlib import Path

import pytest

from tests.cfamily.test_snapshot import compare_with_snapshot


@pytest.mark.parametrize("name", ["entry.S", "Kconfig"])
def test_a_sample_gives_the_recorded_facts(name):
    compare_with_snapshot(Path(__file__).parent / "samples" / name)
