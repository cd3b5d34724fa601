import pytest

from jpnb.mail.html.text import read_html

# Long markup is prepared before parsing, and must read the same.
PADDINGS = pytest.mark.parametrize("padding", ["", "<wbr>" * 1001], ids=["short", "long"])


@PADDINGS
@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<h1>a</h1>b<div><div>c</div></div><center>d</center>e", "a\n\nb\n\nc\n\nd\n\ne"),
        ("a<br>b <br>\n c<br><br>d", "a\nb\nc\n\nd"),
        ("<p> a \n\t<b> b</b>c<font>d</font>\u3000e </p>", "a bcd\u3000e"),
        ("<table><tr><td>a<br>b<td>c<tr><th>d</table>", "a\nb\n\nc\n\nd"),
        ("<ol><li>a<li>b</ol><blockquote>c</blockquote>d<hr>e", "a\n\nb\n\nc\n\nd\n\ne"),
        ("<pre>a\n  b</pre>", "a\n  b"),
        ("<title>x</title><ruby>漢<rt>かん</rt></ruby>字<!--[if mso]>x<![endif]-->", "漢字"),
        ('<div>a<div style="display: inline">b</div>c</div>', "abc"),
        ("<html><body>a</body></html>b", "ab"),
    ],
)
def test_layout(markup, text, padding):
    assert read_html(padding + markup)[0] == text


@pytest.mark.parametrize(
    "style",
    [
        "DISPLAY : None !important",
        "display:/**/none",
        "display:none!important;display:inline",
        "visibility:hidden",
        "font-size:0",
        "color:red; font-size: 0.0em",
        "font-size:1px",
        "font:0/0 a",
        "opacity:0",
        "opacity:.0",
        "height:0;overflow:hidden",
        "max-height:0px;overflow-y:hidden",
        "width:0;overflow:hidden",
        "color:transparent",
        "color:rgba(0, 0, 0, 0)",
        "position:absolute;left:-9999px",
    ],
)
def test_hidden_filler_is_dropped(style):
    assert read_html(f'明<span style="{style}">雑<b>音</b></span>細')[0] == "明細"
    assert read_html(f"<style>.x{{{style}}}</style>明<i class='w x'>雑音</i>細")[0] == "明細"


@pytest.mark.parametrize(
    "style",
    [
        "display:none;display:inline",
        "font-size:0.8em",
        "font-size:1em",
        "font:bold 12px/0 a",
        "opacity:0.5",
        "height:0",
        "line-height:0;min-height:0;overflow:hidden",
        "background-color:transparent",
        "color:rgba(0,0,0,0.9)",
        "mso-hide:all;backface-visibility:hidden",
    ],
)
def test_visible_text_is_kept(style):
    assert read_html(f'<span style="{style}">明細</span>')[0] == "明細"


@PADDINGS
@pytest.mark.parametrize(
    "markup",
    [
        "a<i hidden>x</i>",
        '<i hidden style="display:inline">a</i>',
        '<div style="font-size:0">x<div>x<p style="font-size:14px">a<b style="font-size:0">x',
        '<div style="font-size:0"><i style="font-size:2em">x</i><font size=3>a</font>',
        '<div style="font-size:0">x<table><td>a</table>',
        '<style>.c p{font-size:1rem}</style><div class=c style="font-size:0">x<p>a',
        '<div style="visibility:hidden">x<i style="visibility:visible">a</i>',
        'a<div style="display:none"><p style="display:block">x',
        "<style><!-- #i, B.c {display:none} --></style><i id=i>x</i><b class=c>x</b><i class=c>a",
        "<style>u{display:none}</style><u>x</u>a",
        "<style>p>.c{display:none}</style><p><i class=c>x</i><b><i class=c>a",
        "<style>i.c{display:inline} .c{display:none}</style><i class=c>a",
        "<style>@media (max-width:600px){.c{display:none}}</style><i class=c>a",
        "<style>@import 'x';@media screen{.c{display:none}}</style>a<i class=c>x",
        "<style>.c:hover{display:none} /* .c{display:none} */</style><i class=c>a",
    ],
)
def test_cascade_and_inheritance(markup, padding):
    assert read_html(padding + markup)[0] == "a"


@PADDINGS
def test_links_are_the_visible_ones(padding):
    markup = (
        '<a href=" /a?x&amp;y ">1</a><a>2</a><a hidden href=/b>3</a><a href=/c><img src=/d></a>'
    )
    assert read_html(padding + markup)[1] == [("1", "/a?x&y"), ("", "/c")]


@pytest.mark.parametrize("tag", ["<font color=red>", "<div>", "<table><tr><td>"])
def test_sloppy_unclosed_tags_lose_no_text(tag):
    assert read_html(f"{tag}字" * 2000)[0].count("字") == 2000


@PADDINGS
@pytest.mark.parametrize(
    "markup",
    [
        '<span style="color:#FFF">雑<b>音</b></span>',
        '<font color="white">雑音</font>',
        "<font color=fefefe>雑音</font>",
        '<i style="COLOR: rgb(250, 250, 255)">雑音</i>',
        "<style>.x{color:snow}</style><i class=x>雑音</i>",
        '<i style="background:#036"><b style="color:#003366">雑音</b></i>',
        '<i style="background-color:navy;color:navy">雑音</i>',
        '<i style="color:#fff;background:transparent">雑音</i>',
    ],
)
def test_text_in_its_backgrounds_colour_is_dropped(markup, padding):
    page = read_html(f"{padding}明{markup}細")
    assert (page.text, page.hidden_characters) == ("明細", 2)


@pytest.mark.parametrize(
    "markup",
    [
        '<table bgcolor="#c00"><td><font color=white>本文</font></table>',
        '<div style="background:url(a.png)"><p style="color:#fff">本文</div>',
        '<p style="background:linear-gradient(red,blue);color:#fff">本文',
        '<style>.bar{background-color:#000}</style><p class=bar><b style="color:#fff">本文',
        '<style>td a:link{background:red}</style><a href=/ style="color:#fff">本文</a>',
        '<p style="color:#fff"><b style="color:#333">本文</b>',
        '<p style="color:#fff"><b style="background:#333">本文</b>',
        '<p style="color:#fff"><a href=/>本文</a>',
        '<p style="border-color:#fff;color:#999">本文',
    ],
)
def test_light_text_that_can_be_read_stays(markup):
    assert "本文" in read_html(f"<p>前</p>{markup}").text
