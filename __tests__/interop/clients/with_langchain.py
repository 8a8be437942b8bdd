from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from orders import BASE_URL, KEY, MODEL, TASK, find_order, refund_order

model = ChatOpenAI(model=MODEL, base_url=BASE_URL, api_key=KEY, streaming=True, stream_usage=True)
agent = create_agent(model, [find_order, refund_order], system_prompt="You help a shop's customers.")
print(agent.invoke({"messages": TASK})["messages"][-1].content)
