import re

import pytest

from support import ROOT


@pytest.mark.quick
def test_modules_use_only_lower_levels():
    table = (ROOT / "src" / "CMakeLists.txt").read_text()
    levels = {
        name: int(level) for level, name in re.findall(r"^hexflux_module\((\d+) (\w+)", table, re.M)
    }
    for tree in (ROOT / "src", ROOT / "include" / "hexflux"):
        assert {folder.name for folder in tree.iterdir() if folder.is_dir()} == set(levels)
        for file in tree.rglob("*.[ch]pp"):
            module, text = file.relative_to(tree).parts[0], file.read_text()
            for used in set(re.findall(r'#include "hexflux/(\w+)/', text)) - {module}:
                assert levels[used] < levels[module], f"{file} uses {used}"
            assert "<CL/" not in text or file == ROOT / "src" / "device" / "opencl.hpp"


def test_results_are_read_without_a_device():
    on_device = re.compile(r'#include "hexflux/(device|block|faces|sampling|system|stepping)/')
    for module in ("post", "signals", "extracts", "drawing", "reference", "io"):
        for file in ROOT.glob(f"[si]*/**/{module}/*.[ch]pp"):
            assert not on_device.search(file.read_text()), file
