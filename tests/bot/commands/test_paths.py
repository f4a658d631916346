import pytest

from bot.commands.parser import Command
from bot.commands.paths import CommandError, find_files, find_folder, short_name

TREE = {
    "util.py",
    "src/util.py",
    "src/a/init.py",
    "src/b/init.py",
    "src/parser.py",
    "my app/m n.py",
}


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("util.py", ["util.py"]),
        ("parser.py, a/init.py", ["src/parser.py", "src/a/init.py"]),
        ("./src/parser.py.", ["src/parser.py"]),
        ("src\\parser.py", ["src/parser.py"]),
        ("my app/m n.py", ["my app/m n.py"]),
    ],
)
def test_a_file_is_named_by_any_end_of_its_path(text, files):
    assert find_files(Command("right", text), TREE) == files


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs the path"),
        ("init.py", "could be `src/a/init.py` or `src/b/init.py`"),
        ("Praser.py", "Did you mean `src/parser.py`?"),
        ("../../etc/passwd", "There is no file"),
        ("a " * 51, "at most 50"),
    ],
)
def test_a_path_that_names_no_one_file_is_refused_with_the_cause(text, message):
    with pytest.raises(CommandError) as refusal:
        find_files(Command("right", text), TREE)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("hint", "folder"),
    [
        ("src", "src"),
        ("look in `src/a/`.", "src/a"),
        ("my app", "my app"),
        ("src is slow", ""),
        ("", ""),
    ],
)
def test_a_hint_names_a_folder_only_when_it_plainly_does(hint, folder):
    assert find_folder(hint, TREE) == folder


def test_a_short_name_is_just_long_enough_to_be_typed_back():
    names = {short_name(path, TREE) for path in TREE}
    assert names == {"util.py", "src/util.py", "a/init.py", "b/init.py", "parser.py", "m n.py"}
    assert {find_files(Command("why", name), TREE)[0] for name in names} == TREE
