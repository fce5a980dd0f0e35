// Spends its time in deeply inlined library templates.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

int main()
{
	std::map<std::string, std::vector<unsigned>> groups;
	for (unsigned i = 0; i < 600000; i++)
		groups[std::to_string(i * 7919 % 1009)].push_back(i * 2654435761u);
	for (auto &group : groups)
		std::sort(group.second.begin(), group.second.end());
	return groups.empty();
}
