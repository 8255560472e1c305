import asyncio
import base64
import os
import sys

from mcp import Client, StdioServerParameters

from vidclue.media.frames import read_image
from vidclue.server import agents
from vidclue.server.collection import Collection


def converse(server, *calls):
    async def talk():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            return tools, *[await client.call_tool(name, arguments) for name, arguments in calls]

    return asyncio.run(talk())


def test_a_real_clients_round_trip_over_stdio(library_with_sample, sample_library):
    server = StdioServerParameters(command=sys.executable, args=["-m", "vidclue", "mcp"], env=dict(os.environ))
    tools, listed, found, answered, said, seen, refused = converse(
        server,
        ("list", {}),
        ("search", {"query": "juniper", "sources": ["screen"]}),
        ("ask", {"question": "How many kilograms does the satellite weigh?", "video_id": 1}),
        ("transcript", {"video_id": 1, "start": "0:10", "end": 14}),
        ("frame", {"video_id": 1, "time": 42, "size": 320}),
        ("transcript", {"video_id": 9}),
    )
    assert [tool.name for tool in tools] == ["list", "search", "ask", "transcript", "frame"]
    assert all(tool.annotations.read_only_hint for tool in tools)
    assert listed.structured_content["videos"][0]["video"].endswith("tour.mp4")
    assert "juniper" in found.structured_content["hits"][0]["text"]
    assert "640" in answered.structured_content["answer"]
    assert "Friday" in said.structured_content["utterances"][-1]["text"]
    assert read_image(base64.b64decode(seen.content[0].data)).shape == (180, 320, 3)
    assert refused.is_error
    assert "no video 9" in refused.content[0].text


def test_a_long_transcript_comes_in_pages_that_miss_nothing(sample_library, monkeypatch):
    monkeypatch.setattr(agents, "TRANSCRIPT_CHARACTERS", 200)
    server = agents.create_mcp(Collection(sample_library))
    pages, start = [], 0
    while start is not None:
        page = converse(server, ("transcript", {"video_id": 1, "start": start}))[1].structured_content
        pages.append([said["text"] for said in page["utterances"]])
        start = page["next_start"]
    assert len(pages) > 1
    assert [text for page in pages for text in page] == [said.text for said in sample_library.transcript(1)]


def test_an_agent_sees_only_the_named_folders(sample_library, tmp_path):
    server = agents.create_mcp(Collection(sample_library, (tmp_path,)))
    _, listed, *refused = converse(
        server, ("list", {}), ("frame", {"video_id": 1, "time": 1}), ("search", {"query": "satellite"})
    )
    assert listed.structured_content["total"] == 0
    assert all(result.is_error for result in refused)
