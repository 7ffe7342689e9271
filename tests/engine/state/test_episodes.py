from engine.contracts.status import Episode
from engine.state.db.tables import episodes
from engine.state.verifying import read_everything
from tests.support.office import NOW


async def test_verifying_finds_a_damaged_row_in_the_history_of_problems(store):
    await store.episodes.save([Episode(id="one", since=NOW, until=NOW, problem=None)])
    await store.database.write(episodes.update().values(sealed=b"damaged"))
    await read_everything(store)
    assert [row.table for row in store.documents.set_aside.values()] == ["episodes"]
