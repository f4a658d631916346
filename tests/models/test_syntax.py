import pytest

from models.syntax import declarations

SOURCES = {
    "a.py": ("class Cart:\n  def add(self):\n    pass\n", "Cart.add"),
    "a.java": ("class Cart {\n  void add() {\n  }\n}", "Cart.add"),
    "a.js": ("// cart\nconst add = () => {\n}", "add"),
    "a.ts": ("class Cart {\n  add(n: number): void {\n  }\n}", "Cart.add"),
    "a.tsx": ("// cart\nfunction Add() { return <b/>\n}", "Add"),
    "a.go": ("package a\nfunc (c *Cart) Add() {\n}", "Add"),
    "a.rs": ("impl<T> Cart<T> {\n  fn add(&self) {\n  }\n}", "Cart.add"),
    "a.c": ("// cart\nstatic char **add(int n) {\n}", "add"),
    "a.cpp": ("// cart\nCart& Cart::add(int n) {\n}", "Cart::add"),
    "a.cs": ("class Cart {\n  void Add() {\n  }\n}", "Cart.Add"),
    "a.rb": ("class Cart\n  def add\n  end\nend", "Cart.add"),
    "a.php": ("<?php class Cart {\n  function add() {\n  }\n}", "Cart.add"),
    "a.kt": ("class Cart {\n  fun add() {\n  }\n}\n", "Cart.add"),
    "a.lua": ("-- cart\nM.add = function()\nend", "M.add"),
}


@pytest.mark.parametrize("path", SOURCES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_functions_are_found_with_their_lines(path, line_end):
    source, name = SOURCES[path]
    found = declarations(path, source.replace("\n", line_end).encode())
    assert [(d.name, d.start, d.end) for d in found if d.is_function] == [(name, 2, 3)]


def test_another_language_declares_nothing():
    assert declarations("a.hs", b"add n = n") == []


def test_a_comment_that_opens_a_body_is_not_part_of_the_signature():
    [found] = declarations("a.py", b"def add(a,\n        b):\n    # why\n    pass\n")
    assert found.signature == "def add(a, b):"
