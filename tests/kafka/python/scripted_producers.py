"""Makes calls on real kafka-python producers, with the lines of ScriptedProducers.java."""

import sys
import time

from kafka import KafkaProducer, errors

PATIENCE_SECONDS = 120


def create(transactional_id):
    return KafkaProducer(
        bootstrap_servers=sys.argv[1],
        transactional_id=transactional_id,
        transaction_timeout_ms=900_000,
        max_block_ms=PATIENCE_SECONDS * 1000,
        retry_backoff_ms=10,
    )


def error_name(failure, manager):
    """A call in the wrong state raises a plain KafkaError, which only its text explains."""
    if isinstance(failure, errors.BrokerResponseError):
        return failure.message
    if isinstance(failure, errors.IllegalStateError) or "Invalid transition" in str(failure):
        return "ILLEGAL_STATE"
    if manager.last_error not in (None, failure):
        return error_name(manager.last_error, manager)
    return repr(failure)


def send(producer, topic, value):
    future = producer.send(topic, value.encode(), partition=0)
    try:
        future.get()
    except errors.KafkaError:
        # A zombie's failed send is followed by a request for a new epoch, which is refused.
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not producer._transaction_manager.has_error() and time.monotonic() < deadline:
            time.sleep(0.001)
        raise


def answer(producer, call, topic, value):
    manager = producer._transaction_manager
    calls = {
        "initTransactions": producer.init_transactions,
        "begin": producer.begin_transaction,
        "send": lambda: send(producer, topic, value),
        "commit": producer.commit_transaction,
        "abort": producer.abort_transaction,
        "restart": lambda: None,
    }
    error = "NONE"
    try:
        calls[call]()
    except errors.KafkaError as failure:
        error = error_name(failure, manager)
    with manager._lock:
        return f"{error} {manager._current_state.name} {manager.producer_id_and_epoch.epoch}"


def main():
    producers = {}
    for line in sys.stdin:
        name, transactional_id, call, topic, value = line.split()
        if call == "restart" and name in producers:
            # With no time to spare, closing does not abort an open transaction.
            producers.pop(name).close(timeout=0)
        if name not in producers:
            producers[name] = create(transactional_id)
        print(answer(producers[name], call, topic, value), flush=True)


main()
