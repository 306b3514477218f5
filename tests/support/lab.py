import pytest

from catalode.schema.collection_folder import Bundle

RUNS = """
name = "runs"
lookups = ["metals"]

[fields.metal]
type = "category"
role = "recipe"
required = true
vocabulary = { Pt = ["platinum"], Au = ["gold"] }

[fields.temperature_c]
unit = "degC"
role = "condition"
aliases = ["T"]
range = [-273.15, 2000]
plausible = [0, 900]

[fields.mass_g]
unit = "g"
role = "condition"

[fields.rate]
role = "outcome"
range = [0, 1000]

[fields.specific_rate]
role = "outcome"

[fields.work_ev]
unit = "eV"
role = "recipe"

[[derive]]
field = "specific_rate"
sql = "rate / mass_g"
fill = true

[[derive]]
field = "work_ev"
sql = "SELECT m.work_ev FROM metals m WHERE m.metal = runs.metal"

[[rules]]
name = "gold_melts"
check = "metal <> 'Au' OR temperature_c < 1064"
field = "temperature_c"
message = "Gold melts at 1064 degC."

[tasks.runs]
target = "rate"
group = "reference"
"""
METALS = """
name = "metals"
lookup = true
key = ["metal"]
fields = { metal.type = "text", work_ev.unit = "eV", note.type = "text" }
"""
_PREPARED = {}


@pytest.fixture
def csv(tmp_path):
    """Write rows under the header of `runs`, or under another."""

    def write(*rows, name="runs.csv", header="metal,T (°C),mass_g,rate"):
        (tmp_path / name).write_text("\n".join([header, *rows]) + "\n")
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def blank_lab(tmp_path_factory):
    """The bytes of a store with the collection `runs`, its lookup, and three revisions."""
    import catalode

    store = catalode.open(tmp_path_factory.mktemp("lab") / "lab.duckdb")
    store.add_collection(Bundle(METALS))
    store.add_collection(Bundle(RUNS))
    store.ingest("metals", ("metals.csv", b"metal,work_ev\nPt,5.65\nAu,5.1\n"))
    return store.path.read_bytes()


@pytest.fixture
def lab(store, blank_lab):
    store.path.write_bytes(blank_lab)
    return store


@pytest.fixture
def once(lab):
    """`lab` as `make()` leaves it. Later tests get a copy of the first one's result."""

    def prepared(make):
        if make.__code__ not in _PREPARED:
            make()
            _PREPARED[make.__code__] = lab.path.read_bytes()
        lab.path.write_bytes(_PREPARED[make.__code__])
        return lab

    return prepared


@pytest.fixture
def redefine(lab):
    """Update `runs`, or else `metals`, to its definition with one text replaced."""

    def update(old, new, **options):
        text = next(text for text in (RUNS, METALS) if old in text)
        return lab.update_collection(Bundle(text.replace(old, new, 1)), "test", **options)

    return update


@pytest.fixture
def column(store):
    def select(name, table="runs", **options):
        return store.sql(f"SELECT {name} FROM {table} ORDER BY record_id", **options)[
            :, 0
        ].to_list()

    return select
