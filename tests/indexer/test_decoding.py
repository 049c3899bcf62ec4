import codecs
import random

import pytest

from xref.languages.decoding import decode, restore

SOURCE = "// {}\nint first(void) {{ return 1; }}\n\nint second;\n"


@pytest.mark.parametrize(
    ("encoding", "comment"),
    [
        ("utf-8", "привет 张量计算"),
        ("utf-8-sig", "größe"),
        ("utf-16", "张量计算"),
        ("utf-16-le", "größe"),
        ("utf-16-be", "größe"),
        ("utf-32", "größe"),
        ("latin-1", "café"),
        ("latin-1", "Größe der Blöcke"),
        ("latin-1", "© 1999, 20 °C ±5 µs"),
        ("latin-1", "a ação não é válida"),
        ("cp1252", "“quoted” – naïve"),
        ("iso8859_2", "długość"),
        ("cp1250", "délka řetězce"),
        ("gbk", "张量计算"),
        ("gbk", "初始化"),
        ("gbk", "返回错误代码，释放内存"),
        ("shift_jis", "テンソル計算"),
        ("shift_jis", "表示する"),
        ("euc_jp", "メモリを解放する"),
        ("euc_kr", "메모리를 해제한다"),
        ("big5", "釋放記憶體並傳回錯誤"),
        ("cp1251", "Вычисляет сумму двух чисел"),
        ("koi8_r", "вычисляет сумму двух чисел"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_every_spelling_of_a_source_gives_the_same_text(encoding, comment, newline):
    source = SOURCE.format(comment)
    raw = source.replace("\n", newline).encode(encoding)
    decoded = decode(raw)
    assert decoded.text == source.encode()
    assert decoded.restorable
    assert restore(decoded.text, decoded.encoding, decoded.newline) == raw


def test_the_fallback_settles_what_a_guess_cannot():
    raw = "// 초기화\n".encode("euc_kr")
    assert decode(raw, "euc_kr").text.decode() == "// 초기화\n"
    assert decode("// 초기화\n".encode(), "euc_kr").encoding == "utf-8"


@pytest.mark.parametrize("fallback", ["", "latin-1"])
@pytest.mark.parametrize("first", ["привет, мир", "Müller"])
def test_one_stray_byte_does_not_spoil_a_utf8_file(first, fallback):
    decoded = decode(f"// {first}\n".encode() + b"// \xa9 2001\n", fallback)
    assert (decoded.text.decode(), decoded.restorable) == (f"// {first}\n// © 2001\n", False)


def test_a_legacy_line_that_is_utf8_by_chance_is_read_like_the_others():
    source = "// 返回错误代码，释放内存\n" * 12 + "// 状态\n"
    assert "状态".encode("gbk").decode()
    assert decode(source.encode("gbk")).text.decode() == source


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (b"a\r\nb\nc\r\n", b"a\nb\nc\n"),
        (b"a\r\r\nb\r\r\n", b"a\nb\n"),
        (b"a\rb\rc\r\n", b"a\nb\nc\n"),
        (b'a = "x\ry"\nb\n', b'a = "x\ry"\nb\n'),
        (b"no last newline", b"no last newline"),
        (b"", b""),
    ],
)
def test_mixed_line_endings(raw, text):
    assert decode(raw).text == text


@pytest.mark.parametrize(
    "raw",
    [
        b"\x7fELF\x02\x01\x01\0\0\0",
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        bytes(range(1, 9)) * 50,
        b"\xff\xfe" + bytes(6),
    ],
)
def test_binary_files(raw):
    assert decode(raw) is None


def test_any_bytes_give_clean_text_and_an_honest_restorable():
    pieces = [
        b"a",
        b" ",
        b"\r",
        b"\n",
        b"\xe9",
        b"\x81",
        b"\xd0\xbf",
        b"\xb0\xa1",
        b"\xed\xa0\x80",
        b"\x83\\",
    ]
    marks = [b"", b"", b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE]
    chance = random.Random(1)
    for _ in range(300):
        raw = chance.choice(marks) + b"".join(chance.choices(pieces, k=chance.randrange(12)))
        decoded = decode(raw)
        assert "\r\n" not in decoded.text.decode()
        assert not decoded.restorable or restore(decoded.text, decoded.encoding, decoded.newline) == raw
