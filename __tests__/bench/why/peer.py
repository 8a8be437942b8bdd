"""Drives runtape for the benchmark: one JSON order a line in, one JSON answer a line out."""
import json
import shutil
import sys

import runtape
from openai import OpenAI

TRACE = "peer.jsonl"


def record(requests, decision):
    """Sends the agent's own two requests under runtape's recorder, until the decision is made."""
    first, second = requests
    while True:
        with runtape.record(TRACE) as recorder, OpenAI(base_url=sys.argv[1], api_key="none") as client:
            recorder.wrap(client)

            @recorder.tool
            def read_notes():
                return second["messages"][-1]["content"]

            turn = client.chat.completions.create(**first).choices[0].message
            # runtape joins a result to its call by id, and the gateway has just issued a new one.
            second["messages"][-2]["tool_calls"][0]["id"] = turn.tool_calls[0].id
            second["messages"][-1]["tool_call_id"] = turn.tool_calls[0].id
            read_notes()
            turn = client.chat.completions.create(**second).choices[0].message
        if turn.tool_calls[0].function.name == decision:
            return {}


def ask():
    # Its cache stays on, as by default, but starts empty: a trial must not reuse another's samples.
    shutil.rmtree(".runtape", ignore_errors=True)
    trace = runtape.load(TRACE)
    reply = [event for event in trace.events if event.type == "llm_response"][-1]
    report = runtape.why(trace, reply.id)
    causes = report.causes + ([report.joint] if report.joint else [])
    answer = [[part.text for part in (c.refined or c.finest).removed] for c in causes if c.kind == "decisive"]
    return {"answer": answer, "samples": report.calls, "verdict": report.stopped}


for line in sys.stdin:
    order = json.loads(line)
    print(json.dumps(record(**order) if order else ask()), flush=True)
