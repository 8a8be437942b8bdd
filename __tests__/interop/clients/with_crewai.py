import sys

from crewai import LLM, Agent, Crew, Task
from crewai.tools import tool
from orders import BASE_URL, KEY, MODEL, TASK, find_order, refund_order

llm = LLM(model=MODEL, provider="openai", base_url=BASE_URL, api_key=KEY)
if "text" in sys.argv:
    # CrewAI uses its text ReAct loop for a model that has no native tool calls.
    type(llm).supports_function_calling = lambda self: False
tools = [tool(find_order), tool(refund_order)]
agent = Agent(role="Clerk", goal="Help customers", backstory="You work in a shop.", llm=llm, tools=tools)
task = Task(description=TASK, expected_output="One sentence.", agent=agent)
print(Crew(agents=[agent], tasks=[task], tracing=False).kickoff())
