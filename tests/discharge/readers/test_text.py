import numpy as np
import pytest

from gridsift import InputError, extract_pulses, read_recording
from tests.discharge.readers.exports import (
    EXPORTS,
    INDEX,
    OTHER,
    PAIRS,
    RATELESS,
    TIMES,
    VALUES,
    VOLTS,
    lines,
)

TWICE = np.r_[VOLTS, OTHER]
SCRAPS = ["", *'\n,;"\t -.e#:∞\0', "9" * 30, "e999", "e-300", "nan", "\n\n", "(ms)", "时间", "0"]


@pytest.fixture
def read(tmp_path):
    def read(text, name="scope.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_recording(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_volts_and_its_rate(read, name):
    text = EXPORTS[name]
    for saved in (text, text.replace("\n", "\r"), text.replace("\n", "\r\n").encode("utf-16")):
        recording = read(saved)
        np.testing.assert_allclose(recording.samples, [VOLTS], atol=1e-12)
        assert recording.rate == 250e6


@pytest.mark.parametrize("name", RATELESS)
def test_a_rate_is_never_guessed(read, name):
    with pytest.raises(InputError, match=r"scope\.csv does not say its sample rate.*--rate"):
        read(RATELESS[name])
    np.testing.assert_allclose(read(RATELESS[name], rate=5).samples, [VOLTS])


def test_channels_keep_their_names(read):
    assert read(EXPORTS["Chinese"].encode("gbk")).channels == ("电压",)
    assert read(EXPORTS["keysight"].replace("1,2", "2,4", 1)).channels == ("2", "4")
    assert read(EXPORTS["rigol"]).channels == ("CH1", "CH2")
    assert read(EXPORTS["tektronix, settings beside"]).channels == ("CH1",)


@pytest.mark.parametrize(
    "text",
    [
        "LECROY,1,Waveform\nSegments,2,SegmentSize,120\nSegment,TrigTime,TimeSinceSegment1\n"
        "#1,1-Mar-2026 1:02:03,0\n#2,1-Mar-2026 1:02:03,0.25\nTime,Ampl\n"
        + lines("{:.6e},{}", np.r_[TIMES, TIMES], TWICE),
        "x-axis,1\nsecond,Volt\n" + lines("{:.12e},{}", np.r_[TIMES, TIMES + 0.25], TWICE),
        ",Channel 1,Channel 1\nXInc:,4e-9,4e-9\nTime Since Seg 1::,0,0.25\nTime Tags,Channel 1\n"
        + lines("{0:.6e},{1},{0:.6e},{2}", TIMES, VOLTS, OTHER),
    ],
    ids=["time starts again", "time leaps", "side by side"],
)
def test_segments_keep_their_trigger_times(read, text):
    recording = read(text)
    np.testing.assert_allclose(recording.samples, [VOLTS, OTHER])
    np.testing.assert_allclose(recording.trigger_times, [0, 0.25])
    assert recording.rate == 250e6


def test_segments_without_trigger_times(read):
    head = "Record Length,120\nFastFrame Count,2\nTIME,CH1\n"
    for text in (
        head + lines("{:.6e},{}", np.arange(240) * 4e-9, TWICE),
        "\n".join(" ".join(map(str, row)) for row in (VOLTS, OTHER)),
    ):
        np.testing.assert_allclose(read(text, rate=1).samples, [VOLTS, OTHER])


def test_rounded_times_give_the_true_interval(read):
    assert read(lines("{:.2f},{}", np.arange(2400) / 1000 - 1, np.tile(VOLTS, 20))).rate == 1000
    assert read(lines("{:.3e},{}", INDEX / 3e6, VOLTS)).rate == 3e6


def test_a_thinned_file_follows_its_times_and_not_its_header(read):
    assert read("Sample Interval,1e-9\nTIME,CH1\n" + PAIRS).rate == 250e6


def test_the_other_file_of_a_pair_gives_the_rate(read, tmp_path):
    (tmp_path / "a.csv").write_text("RecordLength:120:\nResolution:4e-009:\n", encoding="utf-8")
    assert read(VALUES, "a.Wfm.csv").rate == 250e6


def test_samples_past_the_range_are_clipped(read):
    rows = ["0.01", "-0.01", "0.02", "0"] * 50
    rows[100:108] = ["0.3", "0.9", "∞", "∞", "9.9E+37", "∞", "0.8", "0.2"]
    recording = read("\n".join(rows), rate=1e6)
    assert [finding.kind for finding in recording.findings] == ["over_range"]
    assert extract_pulses(recording)["clipped"].tolist() == [True]


def test_a_file_that_is_cut_short_says_so(read):
    findings = read(EXPORTS["tektronix"][:-400]).findings
    assert ("cut_short", True) in [(finding.kind, finding.serious) for finding in findings]


def with_line(number, new):
    rows = ["time,u", *PAIRS.splitlines()]
    rows[number - 1] = new
    return "\n".join(rows)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is empty"),
        ("\n \n", "no columns of numbers"),
        ("Dear reader,\nthese are my notes.", "no columns of numbers"),
        (bytes(range(256)), "not text"),
        (with_line(50, "1.12e-7,0..3"), "line 50: '0..3' is not a number"),
        (with_line(50, "1.12e-7,"), "line 50: a sample is missing"),
        (with_line(50, "1.12e-7,NaN"), "line 50: 'NaN'"),
        (with_line(50, "-5e-7,0"), "line 50: the time jumps"),
        (lines("{},{}", TIMES[INDEX // 6 != 8], VOLTS[6:]), "line 49: .* not evenly spaced"),
        (with_line(2, "-8e-8,n/a"), "line 2: .* not a number"),
        (with_line(2, "NaN,0.1"), "line 2: .* not a number"),
        (with_line(50, ""), "line 51: .* not evenly spaced"),
        ("Time,A\n(min),(V)\n" + PAIRS, "does not say its sample rate"),
        ("time (s),u\n" + lines("0.0,{}", VOLTS), "does not rise"),
        ("time,n\n" + lines("{},{}", TIMES, INDEX), "no signal"),
    ],
    ids=range(15),
)
def test_damage_is_named_with_its_place(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text)


@pytest.mark.parametrize("name", [*EXPORTS, *RATELESS])
def test_mutated_and_truncated_text_gives_pulses_or_a_clear_error(read, name):
    data = bytearray((EXPORTS | RATELESS)[name].encode())
    random = np.random.default_rng(list(name.encode()))
    for turn in range(12):
        spoiled = data[: random.integers(len(data))] if turn % 3 == 0 else data.copy()
        for _ in range(random.integers(4) if spoiled else 0):
            at = int(len(spoiled) * random.random() ** 3)
            spoiled[at : at + random.integers(9)] = random.choice(SCRAPS).encode()
        try:
            recording = read(bytes(spoiled), rate=None if name in EXPORTS else 1e6)
            assert np.isfinite(extract_pulses(recording, mains=50)["peak_voltage"]).all()
        except InputError as error:
            message = str(error)
        else:
            continue
        assert "scope.csv" in message
        assert message.count("\n") <= 1


@pytest.mark.parametrize("names", ["t,V", "Time,Volts", "Time (s),Volt"])
def test_names_below_a_remark_are_no_row_of_units(read, names):
    rows = "".join(f"{n / 1000},{n * 7 % 5}.5\n" for n in range(100))
    assert read(f"Model,Ours\n{names}\n{rows}").rate == 1000


@pytest.mark.parametrize("row", ['"{}", "{}"', '"{}"; "{}"', "{} {}", '"{}"  "{}"'])
@pytest.mark.parametrize("mark", ".,")
def test_separators_beside_quotes_and_signs(read, row, mark):
    volts = np.random.default_rng(0).normal(150, 30, 80).round(2)
    rows = [row.format(f"{i * 1e-6:.6e}", f"{v:+.2f}") for i, v in enumerate(volts)]
    recording = read("\n".join(rows).replace(".", mark))
    assert recording.rate == 1e6
    np.testing.assert_allclose(recording.samples[0], volts)
