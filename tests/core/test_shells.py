import os
import subprocess

import pytest

from gridsift.core.shells import as_typed

WORDS = [
    "油气.csv",
    "a b",
    ">=85=2",
    "30,60",
    "it's",
    "$HOME",
    "a&b",
    '5" bus',
    "C:\\x y\\",
    "",
    "5%!",
]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no sh")
def test_sh_hands_on_each_word():
    line = as_typed(["printf", "%s\\n", *WORDS], "sh")
    assert subprocess.check_output(["sh", "-c", line]).decode().splitlines() == WORDS


@pytest.mark.parametrize("shell", ["sh", "cmd", "PowerShell"])
def test_ordinary_words_are_typed_alike_in_every_shell(shell):
    assert as_typed(WORDS[:5], shell) == '油气.csv "a b" ">=85=2" "30,60" "it\'s"'


def test_each_windows_shell_has_its_own_signs():
    words = ["D:\\data\\a.csv", "$it's", "load (%PATH%)"]
    assert as_typed(words, "PowerShell") == "D:\\data\\a.csv '$it''s' \"load (%PATH%)\""
    assert as_typed(words, "cmd") == 'D:\\data\\a.csv "$it\'s" ^"load ^(^%PATH^%^)^"'
