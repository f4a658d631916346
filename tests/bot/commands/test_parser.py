import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.commands.catalogue import VERBS
from bot.commands.parser import Command, may_hold_command, parse_commands

HIDING_PLACES = [
    "> {}",
    "> > {}",
    "> Someone wrote:\n{}",
    "`{}`",
    "`a span over\n{}\nthree lines`",
    "```\n{}\n```",
    "~~~~sh\n```\n{}\n~~~~",
    "Like this:\n\n    {}",
    "<!-- {} -->",
    "<!--\n\n{}\n\n-->",
    "Text <!--\n{}\n-->",
    "<pre>\n{}\n</pre>",
    "- {}",
    "You could try {}",
    ">>>\n{}\n>>>",
    ">>>\nSomeone wrote:\n\n{}\n\n>>>",
    "He said <blockquote>\n{}\n</blockquote>",
    "Try <code>\n{}\n</code>",
    "<blockquote>\n\n{}\n\n</blockquote>",
]


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_a_quoted_command_is_inert_and_a_real_one_after_it_runs(place):
    hidden = place.format("/patchhound mute")
    assert parse_commands(hidden) == []
    assert parse_commands(f"{hidden}\n\n/patchhound rerank") == [Command("rerank")]


@pytest.mark.parametrize(
    "text",
    [
        "/patchhound rerank\r\n",
        "Thanks.\r\n/patchhound rerank\r\nMore soon.",
        "Thanks.\r/patchhound rerank",
        "/PatchHound RERANK",
        "   /patchhound   rerank  ",
        "\t     /patchhound rerank",
        "Thanks.\n      /patchhound rerank",
        "\ufeff/patchhound\xa0rerank.",
        "/patchhound rerank <!-- quietly -->",
        "/patchhound rerank\n---",
    ],
)
def test_a_command_as_people_type_it_is_the_clean_command(text):
    assert parse_commands(text) == [Command("rerank")]


def test_a_prompt_in_a_fence_or_on_its_own_opens_no_quote():
    prompt = "```\n>>>\n```"
    assert parse_commands(f"{prompt}\n\n/patchhound rerank\n\n{prompt}") == [Command("rerank")]
    assert parse_commands(">>> 1\n>>>\n\n/patchhound rerank") == [Command("rerank")]


def test_a_bare_prefix_asks_for_help_and_a_longer_word_is_not_ours():
    assert parse_commands("/patchhound") == [Command("help")]
    assert parse_commands("/patchhounds mute\n/patchhound/bot.py") == []


def test_paths_are_split_as_typed():
    (command,) = parse_commands(
        '/patchhound right a/__init__.py, `my file.py` "b c.js" app/[id](x).ts'
    )
    assert command.words == ["a/__init__.py", "my file.py", "b c.js", "app/[id](x).ts"]


@given(
    st.sampled_from(list(VERBS)),
    st.text("ab é*_[]()<>&;#@!?'\"|~/\\:.,").map(str.strip),
    st.sampled_from(["\n", "\r\n"]),
)
def test_free_text_arrives_as_it_was_typed(verb, text, end):
    assert parse_commands(f"Hello.{end}{end}/patchhound {verb} {text}{end}") == [
        Command(verb, text)
    ]


@given(
    st.lists(st.sampled_from(["/patchhound mute", "\n", "\r", "`", "```", ">", " ", "<!--", "x"]))
)
def test_nothing_runs_from_a_quoted_comment_and_the_quick_test_misses_nothing(pieces):
    text = "".join(pieces)
    assert may_hold_command(text) or not parse_commands(text)
    assert parse_commands("\n".join(f"> {line}" for line in text.splitlines())) == []
