import bz2
import gzip
import re
import zipfile
from random import Random

import pytest

from gridsift.core.errors import InputError
from gridsift.grid.ledger import count_kinds
from gridsift.grid.readers import files, read_grid
from tests.grid.readers.formats import WRITERS, cgmes, dump, export, rdf, xiidm
from tests.grid.yards import GRIDS, INPUTS, yard
from tests.shared import needs_shared

DOUBLE_BUS = yard("a-b 2*ab-:L ab-:T")
COUNTS = {"busbar": 2, "breaker": 4, "disconnector": 11, "line": 2, "transformer": 1}
EXPORT = """<!Entity=SD!>
<BaseVoltage::SD>
@Num mRID name nomkV
# 1 7 110kV 115.00
# 2 8 x 37.00
</BaseVoltage::SD>
<Substation::SD>
@Num mRID name
# 1 50 东站
</Substation::SD>
<VoltageLevel::SD>
@Num mRID name Substation BaseVoltage
# 1 61 high 50 7
# 2 62 low 50 8
</VoltageLevel::SD>
<Bay::SD>
@Num mRID name
# 1 70 主变间隔
</Bay::SD>
<Breaker::SD>
@Num mRID name J_node I_node VoltageLevel Bay
# 1 1 101开关 11 12 61 70
# 2 2 备用 NULL NULL 61 0
</Breaker::SD>
<PowerTransformer::SD>
@Num mRID name
# 1 90 #1主变
</PowerTransformer::SD>
<TransformerWinding::SD>
@Num mRID name PowerTransformer I_node VoltageLevel
# 1 91 高 90 12 61
# 2 92 低 90 21 62
</TransformerWinding::SD>
"""


@pytest.fixture
def model(tmp_path):
    return tmp_path / "模型"


@pytest.mark.parametrize("write", WRITERS)
def test_each_format_gives_the_same_ledger(write, model):
    write(model, DOUBLE_BUS)
    grid = read_grid(model)
    assert count_kinds(grid.devices) == COUNTS
    assert [(level.nominal_kv, len(level.devices)) for level in grid.levels] == [(220, 20)]
    assert grid.findings == []


def test_a_dump_names_its_levels_by_station_and_nominal_voltage(model):
    dump(model, DOUBLE_BUS)
    assert read_grid(model).levels[0].id == "某省.北站/220"


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
def test_an_export_joins_its_tables(model, encoding):
    model.write_text(EXPORT, encoding=encoding)
    grid = read_grid(model)
    levels = [(level.id, level.substation, level.nominal_kv) for level in grid.levels]
    assert levels == [("61", "东站", 110), ("62", "东站", 35)]
    assert len(grid.device("#1主变").nodes) == 2
    assert [(d.name, d.bay) for d in grid.neighbors("#1主变")] == [("101开关", "主变间隔")]
    absent, unwired = grid.findings
    assert absent.serious
    assert "'BusbarSection', 'Disconnector'" in absent.message.en
    assert "breakers 1" in unwired.message.en


@pytest.mark.parametrize(("spare", "nodes"), [("NULL NULL", 2), ("0 0", 1), ("0 21", 1)])
def test_0_is_a_node_unless_it_plainly_stands_for_none(model, spare, nodes):
    text = EXPORT.replace(" 11 12 ", " 0 12 ").replace("NULL NULL 61", f"{spare} 62")
    text = text.replace("</Breaker", "# 3 3 102开关 12 13 61 0\n</Breaker")
    model.write_text(text, encoding="utf-8")
    assert len(read_grid(model).device("101开关").nodes) == nodes


def test_an_export_may_be_spread_over_overlapping_files(tmp_path):
    cut = EXPORT.index("<Breaker")
    for name, text in [("a", EXPORT[cut:]), ("b", EXPORT[:cut]), ("c", EXPORT[cut:])]:
        (tmp_path / name).write_text(text, encoding="utf-8")
    grid = read_grid(tmp_path)
    assert count_kinds(grid.levels[0].devices) == {"breaker": 2, "transformer": 1}


@pytest.mark.parametrize("write", [dump, cgmes, xiidm])
def test_two_versions_of_a_model_are_refused(write, tmp_path):
    write(tmp_path / "a", DOUBLE_BUS)
    write(tmp_path / "b", DOUBLE_BUS)
    assert len(read_grid(tmp_path / "a", tmp_path / "a").devices) == 20
    with pytest.raises(InputError, match="one version"):
        read_grid(tmp_path)


@pytest.mark.parametrize("write", [export, cgmes])
def test_archives(write, model, tmp_path):
    write(model, DOUBLE_BUS)
    data = model.read_bytes()
    (tmp_path / "a.gz").write_bytes(gzip.compress(data))
    (tmp_path / "a.bz2").write_bytes(bz2.compress(data))
    with zipfile.ZipFile(tmp_path / "inner.zip", "w") as archive:
        archive.writestr("EQ.gz", gzip.compress(data))
    with zipfile.ZipFile(tmp_path / "outer.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(tmp_path / "inner.zip", "folder/inner.zip")
        archive.writestr("readme.txt", "hello")
    for name in ("a.gz", "a.bz2", "outer.zip"):
        grid = read_grid(tmp_path / name)
        assert count_kinds(grid.devices) == COUNTS
        packed = (tmp_path / name).read_bytes()
        model.write_bytes(packed[: len(packed) // 2])
        with pytest.raises(InputError, match="cannot be unpacked"):
            read_grid(model)
    assert "readme.txt" in grid.findings[0].message.en


@pytest.mark.parametrize(
    ("write", "limit"), [(export, "MOST_BYTES_AT_ONCE"), (cgmes, "MOST_BYTES")]
)
def test_unpacked_size_is_limited(write, limit, model, monkeypatch):
    write(model, DOUBLE_BUS)
    model.write_bytes(gzip.compress(model.read_bytes() + b"\n" * 3_000_000))
    monkeypatch.setattr(files, limit, 2**20)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_grid(model)


def test_what_is_no_node_breaker_model(model):
    with pytest.raises(InputError, match="does not exist"):
        read_grid(model)
    model.write_text("a,b\n1,2\n", encoding="utf-8")
    with pytest.raises(InputError, match="holds no grid model"):
        read_grid(model)
    for write in WRITERS:
        write(model, [("busbar", (0,)), ("load", (0,))])
        with pytest.raises(InputError, match="node-breaker model is needed"):
            read_grid(model)


def test_xml_entities_are_not_loaded(model, tmp_path):
    (tmp_path / "other.txt").write_text("from outside", encoding="utf-8")
    cgmes(model, DOUBLE_BUS)
    doctype = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>\n<rdf:RDF '
    text = model.read_text("utf-8").replace("<rdf:RDF ", doctype).replace("North", "North&e;")
    model.write_text(text, encoding="utf-8")
    assert list(read_grid(model).stations) == ["North"]


def test_levels_of_one_node_each_are_joined_by_their_switches(model):
    objects = []
    for node in "abc":
        objects.append(("VoltageLevel", f"v{node}", {}))
        objects.append(("ConnectivityNode", node, {"ConnectivityNodeContainer": f"#v{node}"}))
    for ends in ("ab", "bc"):
        objects.append(("Breaker", ends, {"EquipmentContainer": f"#v{ends[0]}"}))
        for node in ends:
            wiring = {"ConductingEquipment": f"#{ends}", "ConnectivityNode": f"#{node}"}
            objects.append(("Terminal", ends + node, wiring))
    model.write_text(rdf(*objects), encoding="utf-8")
    grid = read_grid(model)
    assert [(level.id, len(level.devices)) for level in grid.levels] == [("vb", 2)]
    assert [finding.kind for finding in grid.findings] == ["no_base_voltage"]


@pytest.mark.parametrize("write", WRITERS)
def test_a_file_cut_anywhere_is_never_taken_for_whole(write, model):
    write(model, DOUBLE_BUS)
    data = model.read_bytes().rstrip()
    for end in range(0, len(data), 1 + len(data) // 300):
        model.write_bytes(data[:end])
        try:
            findings = read_grid(model).findings
        except InputError:
            continue
        assert any(finding.serious for finding in findings)


@pytest.mark.parametrize("write", WRITERS)
def test_mutated_files_give_a_result_or_a_clear_error(write, model, shipped):
    write(model, yard("a-b ab-c ab-c:L ab-:T"))
    data, rng, results = model.read_bytes(), Random(0), 0
    for _ in range(150):
        mutated = bytearray(data)
        for _ in range(rng.randint(1, 3)):
            at, other = rng.randrange(len(mutated)), rng.randrange(len(data))
            pieces = [b"", b"\n", b" ", b"'", b"@", b"#", b"<", b"\xff", b"1", data[other:][:30]]
            mutated[at : at + rng.choice([0, 1, 1, 20])] = rng.choice(pieces)
        model.write_bytes(mutated)
        try:
            grid = read_grid(model)
        except InputError:
            continue
        results += len(shipped.recognize(grid)) == len(grid.levels)
        assert grid.ledger()["stations"]
    assert results > 5


@needs_shared
def test_real_models():
    dumped = read_grid(GRIDS / "cime" / "state-estimator.qs")
    assert len(dumped.stations) == 49
    assert count_kinds(dumped.devices)["breaker"] == 805
    files = ["relicap_Espheim.zip", "relicap_CommonData_and_Boundary_merged.xml"]
    espheim = read_grid([GRIDS / "cgmes" / file for file in files])
    assert len(espheim.levels) == 120
    assert all(level.nominal_kv for level in espheim.levels)
    alone = read_grid(GRIDS / "cgmes" / files[0])
    assert "no_base_voltage" in [finding.kind for finding in alone.findings]


def kinds_of(grid):
    return [finding.kind for finding in grid.findings]


def test_a_station_keeps_every_part_of_its_path(model):
    dump(model, DOUBLE_BUS)
    text = model.read_text("gbk").replace("某省.北站.某省.北站", "华北.河北.石北站")
    model.write_text(text.replace("石北站/220kV.0", "廉州站/220kV.0"), encoding="gbk")
    assert list(read_grid(model).stations) == ["华北.河北.廉州站", "华北.河北.石北站"]


@pytest.mark.parametrize(
    ("write", "known", "unknown"),
    [
        (cgmes, "cim:Breaker", "cim:Novel"),
        (export, "ACLineDot", "Novel"),
        (xiidm, "i:line", "i:novel"),
    ],
)
def test_equipment_of_an_unknown_class_is_reported(write, known, unknown, model):
    write(model, DOUBLE_BUS)
    model.write_text(model.read_text("utf-8").replace(known, unknown), encoding="utf-8")
    (finding,) = (f for f in read_grid(model).findings if f.kind == "unknown_equipment")
    assert finding.serious
    assert "class novel is left out" in finding.message.en.lower()


def test_one_id_with_two_wirings_is_reported(model):
    model.write_text(EXPORT.replace("# 2 2 备用", "# 2 1 备用"), encoding="utf-8")
    assert "repeated_ids" in kinds_of(read_grid(model))


@needs_shared
def test_a_file_cut_between_two_tables_is_noticed(model):
    text = (INPUTS / "textbook.CIME").read_text("gbk")
    assert read_grid(INPUTS / "textbook.CIME").findings == []
    cuts = [found.start() for found in re.finditer(r"(?m)^<\w", text)]
    for cut in cuts[5:]:  # before these, it has no switches
        model.write_text(text[:cut], encoding="utf-8")
        assert kinds_of(read_grid(model)) == ["absent_tables"]
    model.write_text(text[: cuts[1]] + text[cuts[2] :], encoding="utf-8")
    assert "substation 47" in read_grid(model).findings[0].message.en


def test_a_cut_that_leaves_no_open_bay_is_noticed(model):
    export(model, [*DOUBLE_BUS, ("generator", DOUBLE_BUS[0][1])])
    text = model.read_text("utf-8").replace("<E>", "")
    model.write_text(text[: text.index("<SynchronousMachine")], encoding="utf-8")
    assert "'SynchronousMachine'" in read_grid(model).findings[0].message.en


def test_transformers_without_their_windings_show_a_cut(model):
    model.write_text(EXPORT[: EXPORT.index("<TransformerWinding")], encoding="utf-8")
    assert "dangling_references" in kinds_of(read_grid(model))


@needs_shared
@pytest.mark.parametrize(
    ("file", "scheme", "counts"),
    [
        ("cgmes-control.xml", "single_bus_sect", {"breaker": 5}),
        ("cgmes-protectedswitch.xml", "single_bus_sect", {"breaker": 5}),
        ("fictitious-breaker.xiidm", "breaker_and_half", {"breaker": 6}),
        ("cgmes-shared-ground.xml", "double_bus", {"disconnector": 14, "earthing_switch": 16}),
        ("ground.xiidm", "double_bus", {"disconnector": 20, "earthing_switch": 18}),
        ("xiidm-vsc.xiidm", "breaker_and_half", {"line": 4}),
        ("folder-with-png", "single_bus", {"breaker": 4}),
        ("inline-comment.CIME", "single_bus", {"breaker": 3}),
        ("doubled-quote.CIME", "single_bus", {"breaker": 3}),
    ],
)
def test_models_as_other_programs_write_them(file, scheme, counts, shipped):
    grid = read_grid(INPUTS / file)
    assert list(shipped.recognize(grid)["scheme"]) == [scheme]
    assert counts.items() <= count_kinds(grid.devices).items()


@pytest.mark.parametrize(
    ("stated", "others", "kv"),
    [
        (220, [], 220),
        (220_000, [], 220),
        (400, [10_000], 0.4),
        (480, [120], 0.48),
        (440, [230, 138], 440),
        (660, [750, 330], 660),
        (440, [13.8], 440),
    ],
)
def test_cim_voltages_in_volts_or_kilovolts(stated, others, kv, model):
    bases = rdf(*(("BaseVoltage", f"kv{n}", {"nominalVoltage": str(n)}) for n in others))
    cgmes(model, DOUBLE_BUS)
    text = model.read_text("utf-8").replace(">220<", f">{stated}<")
    model.write_text(text.replace("</rdf:RDF>", bases.split("\n", 2)[2]), "utf-8")
    assert read_grid(model).levels[0].nominal_kv == kv


@needs_shared
def test_names_voltages_and_files_that_mislead():
    assert list(read_grid(INPUTS / "same-name-stations.CIME").stations) == [
        "东郊变 (S1)",
        "东郊变 (S2)",
    ]
    assert read_grid(INPUTS / "doubled-quote.CIME").device("K11").name == "O'Hara line"
    assert read_grid(INPUTS / "cgmes-480V.xml").levels[0].nominal_kv == 0.48
    assert kinds_of(read_grid(INPUTS / "folder-with-png")) == ["other_files"]
    assert kinds_of(read_grid(INPUTS / "fictitious-breaker.xiidm")) == ["fictitious_switches"]
    with pytest.raises(InputError, match=r"move_bay_DIFF\.xml is a difference model"):
        read_grid(INPUTS / "base_EQ.xml", INPUTS / "move_bay_DIFF.xml")
