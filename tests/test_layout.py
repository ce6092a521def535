"""A newcomer finds a module's tests at the module's own path."""

from tests.support.workspace import PROJECT

PACKAGE, TESTS = PROJECT / "feedspiders", PROJECT / "tests"
# These try something other than one part of the package.
APART = ("docs", "soak", "training", "web/chromium", "test_layout.py", "test_packaging.py")


def is_named_after_a_module(test):
    folder = PACKAGE / test.parent.relative_to(TESTS)
    names = [folder.name, *(part.stem for part in folder.iterdir())] if folder.is_dir() else []
    return any(f"{test.stem}_".startswith(f"test_{name}_") for name in names)


def test_each_test_file_is_named_after_a_module_or_its_folder():
    tests = [test for test in TESTS.rglob("test_*.py") if not any(test.is_relative_to(TESTS / one) for one in APART)]
    assert [test for test in tests if not is_named_after_a_module(test)] == []
