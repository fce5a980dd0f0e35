// A unit with much debug info, which works when the program starts. Many copies are linked.
#include <algorithm>
#include <deque>
#include <map>
#include <regex>
#include <sstream>
#include <unordered_map>

static size_t work()
{
	const std::regex pattern("([a-z]+)-([0-9]+)");
	std::map<std::string, std::deque<int>> groups;
	std::unordered_map<int, std::string> owners;
	for (int i = 0; i < 5000; i++) {
		std::ostringstream text;
		text << "key" << char('a' + i % 26) << '-' << i * 7919 % 1009;
		const std::string line = text.str();
		std::smatch match;
		if (std::regex_match(line, match, pattern)) {
			groups[match[1]].push_back(std::stoi(match[2]));
			owners[i % 512] = match[1];
		}
	}
	for (auto &group : groups)
		std::stable_sort(group.second.begin(), group.second.end());
	return groups.size() + owners.size();
}

static volatile size_t result = work();

int main()
{
	return !result;
}
