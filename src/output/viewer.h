// What viewer/embed.py builds into the program.
#pragma once

// A page is its head, the profile as JSON, and its tail.
extern const char viewer_page_head[], viewer_page_tail[];

// Zoom and search for an SVG.
extern const char viewer_svg_script[];
