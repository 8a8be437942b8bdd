import asyncio

from autogen_agentchat.agents import AssistantAgent
from autogen_ext.models.openai import OpenAIChatCompletionClient
from orders import BASE_URL, KEY, MODEL, TASK, find_order, refund_order

info = dict(vision=False, function_calling=True, json_output=False, structured_output=False, family="unknown")
client = OpenAIChatCompletionClient(model=MODEL, base_url=BASE_URL, api_key=KEY, model_info=info)
agent = AssistantAgent("clerk", client, tools=[find_order, refund_order], max_tool_iterations=5)
print(asyncio.run(agent.run(task=TASK)).messages[-1].content)
