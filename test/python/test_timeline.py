"""fa3.record_timeline, and its page in a browser."""

import base64
import json
import re
import shutil
import struct
from pathlib import Path

import fa3
import pytest
import torch
from contract import draw
from fa3._runtime import native
from programs import Attention


def read_spans(path, kind):
    return [x for x in json.loads(path.read_text())["traceEvents"] if x.get("cat") == kind]


def test_each_call_is_traced_and_keeps_its_result(device, tmp_path):
    x, bias = draw(device, (1, 2, 200, 64), (200, 200))
    offsets = torch.tensor([0, 1, 2], device=device)
    function = fa3.compile(Attention(head_size=64, lse=False).text(), options="block-n=32")
    calls = [
        lambda: fa3.scaled_dot_product_attention(x, x, x, bias),
        lambda: fa3.flash_attn_varlen_func(x[0], x[0], x[0], offsets, offsets, 1, 1),
        lambda: function(x, x, x),
    ]
    with fa3.record_timeline(tmp_path / "t.json"):
        traced = [call() for call in calls]
    assert all(torch.equal(result, call()) for result, call in zip(traced, calls, strict=True))
    loads = read_spans(tmp_path / "t.json", "load")
    assert {x["pid"] for x in loads} == {1, 2, 3}
    assert {x["args"]["what"] for x in loads if x["pid"] == 1} == {"Q", "K", "V", "input 3"}


def test_a_full_buffer_warns(device, tmp_path):
    (x,) = draw(device, (1, 200, 1, 16))
    with (
        pytest.warns(UserWarning, match="is full"),
        fa3.record_timeline(tmp_path / "t.json", capacity=9),
    ):
        fa3.flash_attn_func(x, x, x)
    assert len([x for x in read_spans(tmp_path / "t.json", "wait") if x["tid"] == 100]) <= 4


def test_nothing_to_trace_leaves_the_file(tmp_path):
    path = tmp_path / "t.html"
    path.write_text("old")
    with pytest.raises(ValueError, match="no instrumented kernel ran"), fa3.record_timeline(path):
        pass
    assert path.read_text() == "old"
    with pytest.raises(ValueError, match=r"\.html or \.json"), fa3.record_timeline("t.png"):
        pass


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or pytest.skip("needs Chromium")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    page, problems = browser.new_page(viewport={"width": 1200, "height": 800}, offline=True), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda x: x.url.startswith("file:") or problems.append(x.url))
    yield page
    page.close()
    assert not problems


def hover(page, time, track):
    x, y = page.evaluate(f"[toX({time}), view.launch.tracks[{track}].top + 5]")
    page.mouse.move(x, y + page.locator("canvas").bounding_box()["y"])
    return page.inner_text("#tip")


def test_the_page_pans_and_zooms(page, device, tmp_path):
    q, k = draw(device, (1, 128, 1, 16), (1, 2048, 1, 16))
    with fa3.record_timeline(tmp_path / "t.html"):
        fa3.flash_attn_func(q, k, k, softcap=9.0)
    page.goto((tmp_path / "t.html").as_uri())
    assert page.evaluate("[canvas.clientWidth, document.body.scrollHeight]") == [1200, 800]
    assert ("interpreter" in page.inner_text("#warnings")) == (device == "cpu")
    assert re.search(r"softmax\s+[\d.]+%\s+[\d.]+%", page.inner_text("#summary"))

    begin, length = page.evaluate("[view.begin, view.length]")
    assert "(" in hover(page, begin + 1, 2)
    page.mouse.wheel(0, 105)
    page.wait_for_function(f"Math.abs(view.begin - {begin + length / 10}) < 0.01")
    page.click("#zoom-in")
    page.keyboard.press("+")
    assert page.evaluate("view.length") == length / 4
    page.keyboard.press("0")
    assert page.evaluate("view.begin == 0 && view.length == view.launch.length")
    with page.expect_download() as download:
        page.click("#save")
    assert read_spans(download.value.path(), "mma")


def show(page, recording, directory):
    path = directory / "t.html"
    write = native.library.fa3PythonWriteTimeline
    reply = native.request(write, b"t.html", json.dumps([recording]).encode())
    path.write_text(reply["text"], "utf-8")
    page.goto(path.as_uri())


def test_the_page_shows_a_trace_from_an_h100(page, tmp_path):
    """Of examples/causal.mlir with guard-softmax=false, for 128 queries and 1024 keys."""
    recording = Path(__file__).with_name("Inputs") / "h100-recording.json"
    show(page, json.loads(recording.read_text()), tmp_path)
    assert page.inner_text("#warnings") == ""
    tracks = page.evaluate("view.launch.tracks.map((track) => track.spans)")
    for threads, mmas in ((1, 3), (4, 6)):
        softmax = next(x for x in tracks[threads] if x["name"] == "softmax(4)")
        middle = (softmax["begin"] + softmax["end"]) / 2
        assert hover(page, middle, threads).startswith("softmax(4), in work item 0")
        assert re.match(r"PV\(3\), in work item 0\n1,\d{3} cycles", hover(page, middle, mmas))
    arrows = page.evaluate("view.launch.arrows.map((arrow) => arrow.name)")
    assert arrows.count("barrier 1") >= 8 <= arrows.count("barrier 2")


def test_the_page_shows_made_up_stamps_as_they_are(page, tmp_path):
    """The clock wraps around, a name is hostile, and the arrive is stamped after its sync."""
    sites = ['other ""', 'mma_start "M"', 'compute "</script>"', 'mma_wait "M"']
    sites += ['turn_pass ""', 'turn_wait ""']
    roles = [
        [(0, 0), (1000, 0)],
        [(0, 1), (100, 2), (400, 3), (500, 4), (700, 2), (1000, 0)],
        [(0, 5), (600, 0), (1000, 0)],
    ]
    stamps = bytes(16) + b"".join(
        b"".join(
            struct.pack("4I", (clock - 300) % 2**32, site, number, 0)
            for number, (clock, site) in enumerate(role, 1)
        ).ljust(16 * 9, b"\0")
        for role in roles
    )
    recording = {
        "kernel": "k",
        "trace": f"#fa3.trace<block 0, roles 3, capacity 8, sites [<{'>, <'.join(sites)}>]>",
        "stamps": base64.b64encode(stamps).decode(),
        "interpreted": False,
    }
    show(page, recording, tmp_path)

    assert hover(page, 250, 1) == "</script>, in work item 0\n300 cycles, from 100 to 400"
    assert hover(page, 250, 2) == "M(0), in work item 0\n500 cycles, from 0 to 500"
    assert re.findall(r"[\d.]+%", page.inner_text("#overlap")) == ["50.0%"] * 3
    assert re.search(r"</script>\s+60.0%", page.inner_text("#summary"))
    x0, y0, x1, y1 = page.evaluate("placeArrow(view.launch.arrows[0])")
    page.mouse.move((x0 + x1) / 2, (y0 + y1) / 2 + page.locator("canvas").bounding_box()["y"])
    assert page.inner_text("#tip").splitlines() == [
        "barrier 2: consumer 0 to consumer 1",
        "arrive at 700, sync at 600",
        "The arrive was stamped after the sync that it released.",
    ]
