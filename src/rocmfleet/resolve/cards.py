"""Which GPUs a host is set up for."""

from collections import Counter
from collections.abc import Iterator

from rocmfleet.catalog import Catalog
from rocmfleet.findings import Finding, note, refuse, warn
from rocmfleet.probe import HostState
from rocmfleet.resolve.hardware import atomics_fix
from rocmfleet.resolve.request import Request
from rocmfleet.resolve.target import Card, Target
from rocmfleet.settings import Settings


def all_cards(settings: Settings, state: HostState, catalog: Catalog) -> list[Card]:
    cards = []
    for device in state.devices:
        _, row = catalog.find_gpu(device.pci_id)
        # A row comes first, so that a host gets the same packages before and after it has a driver.
        gfx = row.gfx or device.reported_gfx
        cards.append(Card(row.name, gfx, device.pci_id, device.address, row.integrated))
    for text in settings.gpus:
        pci_id, row = catalog.find_gpu(text)
        if not row.gfx or row.gfx not in {card.gfx for card in cards}:
            name = row.name if text.lower() in (pci_id, row.gfx) else text
            cards.append(Card(name, row.gfx, pci_id, integrated=row.integrated))
    return cards


def compute_cards(cards: list[Card]) -> tuple[Card, ...]:
    """An integrated GPU counts only when it is alone."""
    return tuple([card for card in cards if not card.integrated] or cards)


def card_findings(request: Request, cards: list[Card]) -> Iterator[Finding]:
    if not cards:
        yield refuse(
            "no-gpu",
            "No AMD GPU is on the PCI bus.",
            "Check `lspci -nn -d 1002:`, or name the targets to install for in rocm_gpus.",
        )
    for card in (card for card in cards if card not in request.cards):
        message = f"The integrated {card} is left out, beside a discrete GPU."
        yield note("igpu-ignored", message, _hiding_the_igpu(request))
    unknown = [card.pci_id for card in request.cards if not card.gfx]
    is_named = any(card.gfx and not card.address for card in request.cards)
    for pci_id in dict.fromkeys(() if is_named else unknown):
        yield warn(
            "gpu-unknown",
            f"The catalogue has no GPU target for {pci_id}.",
            "Name its target in rocm_gpus, or add a row for it through rocm_catalog.",
        )
    present = Counter(device.pci_id for device in request.state.devices)
    for pci_id, count in (Counter(request.state.ledger.words("gpus")) - present).items():
        yield warn(
            "gpu-gone",
            f"{count} GPU(s) {pci_id} that the last deploy saw are no longer on the PCI bus.",
            "Check the hardware. If they were taken out, a deploy records that.",
        )
    yield from _atomics(request)


def only_compute_cards(target: Target, state: HostState) -> dict[str, str]:
    """The variable that hides an ignored iGPU in this boot. The runtime counts in KFD's order."""
    ours, nodes = {card.pci_id for card in target.cards}, state.compute_nodes or ()
    numbers = [str(number) for number, pci_id in enumerate(nodes) if pci_id in ours]
    ignored = {device.pci_id for device in state.devices} - ours
    return {"ROCR_VISIBLE_DEVICES": ",".join(numbers)} if ignored & set(nodes) else {}


def _hiding_the_igpu(request: Request) -> str:
    """By identity, since the runtime's numbering differs from host to host."""
    addresses = [card.address for card in request.cards]
    ids = [device.unique_id for device in request.state.devices if device.address in addresses]
    known = ids and all(ids) and len(set(ids)) == len(ids)
    names = ",".join(f"GPU-{number:016x}" for number in ids) if known else "<rocminfo's Uuid>"
    return f"If a program picks it, run that with ROCR_VISIBLE_DEVICES={names}."


def _atomics(request: Request) -> Iterator[Finding]:
    for pci_id in sorted(request.state.without_atomics):
        if cards := [card for card in request.cards if card.pci_id == pci_id]:
            where = " or ".join(card.address or "" for card in cards)
            message = f"The kernel skipped the {cards[0]} at {where}: it has no PCIe atomics."
            yield refuse("pcie-atomics", message, atomics_fix(request.state))
