import zipfile

from tests.support.driving import reach, running, see, submit, sync, told


@sync
async def test_from_the_adapters_to_the_definitive_socket_and_an_order(saved):
    async with running(saved()) as pilot:
        bench = (await reach(pilot, "Workspace")).bench
        await pilot.press("5", "z")
        await reach(pilot, "Order")
        await pilot.press("enter")
        await see(pilot, "Send order.zip alone")
        assert "work-order.pdf" in zipfile.ZipFile(bench.results_folder / "order.zip").namelist()
        await pilot.press("enter")
        await reach(pilot, "Workspace")
        await pilot.press("6", "a")
        await reach(pilot, "VisitScreen")
        await submit(pilot, "d", "Fitting", comfort=9, toe_out_deg="4°")
        await told(pilot, "built in: toe out 4°")
        await reach(pilot, "Workspace")
        await pilot.press("A")
        await told(pilot, "D makes the definitive socket")
        await submit(pilot, "D", "Make the definitive socket", material="nylon", weight_kg=70)
        await see(pilot, "Definitive 2")
        assert (
            bench.case.fabrication.transfer.adapters.toe_out_deg == 4 and bench.case.patient.weight_kg == 70
        )
