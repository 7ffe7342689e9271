"""The parts that an engine is made of, for one version of the workspace."""

from dataclasses import dataclass

from config.workspace import Workspace
from engine.contracts.ports import Clock, Forms
from engine.conversation.router import InboundRouter
from engine.runtime.leases import Worker
from engine.runtime.outbox.sender import OutboxSender
from engine.runtime.queues.work import WorkQueue
from engine.runtime.resolver import QueryResolver
from engine.state.store import Store


@dataclass(frozen=True)
class Services:
    workspace: Workspace
    store: Store
    clock: Clock
    queue: WorkQueue
    outbox: OutboxSender
    resolver: QueryResolver
    inbound: InboundRouter
    worker: Worker
    forms: Forms
