// Reads the page as a person would: by pointing at the canvas and reading what appears.

import { MARGIN, ROW_HEIGHT } from "../../viewer/page/viewport.js";

/** The middle of a row, some percent of the way across, in the window's coordinates. */
async function pointAt(page, depth, percent) {
  const { x, y, width, height } = await page.locator("#canvas").boundingBox();
  const fromRoot = MARGIN + (depth + 0.5) * ROW_HEIGHT;
  const rootAtBottom = (await currentView(page)) === "Flame";
  return [
    x + MARGIN + ((width - 2 * MARGIN) * percent) / 100,
    y + (rootAtBottom ? height - fromRoot : fromRoot),
  ];
}

export function currentView(page) {
  return page.textContent("#views [aria-pressed=true]");
}

export async function clickBox(page, depth, percent) {
  await page.mouse.click(...(await pointAt(page, depth, percent)));
}

/** A description list as an object. */
export function terms(page, selector) {
  return page.$$eval(`${selector} dt`, (all) =>
    Object.fromEntries(all.map((term) => [term.textContent, term.nextSibling.textContent])),
  );
}

/** The tooltip of the box at a place, or null if there is none. */
export async function hoverBox(page, depth, percent) {
  await page.mouse.move(...(await pointAt(page, depth, percent)));
  if (await page.isHidden("#tooltip")) return null;
  return { name: await page.textContent("#tooltip strong"), ...(await terms(page, "#tooltip")) };
}

export async function nameAt(page, depth, percent) {
  return (await hoverBox(page, depth, percent))?.name;
}

/** The canvas's [red, green, blue, alpha] at a place. */
export async function colourAt(page, depth, percent) {
  const readPixel = (canvas, [x, y]) => {
    const top = canvas.getBoundingClientRect().top;
    const pixel = [x * devicePixelRatio, (y - top) * devicePixelRatio, 1, 1];
    return [...canvas.getContext("2d").getImageData(...pixel).data];
  };
  return page.$eval("#canvas", readPixel, await pointAt(page, depth, percent));
}

/** Each row as its name and then its amounts. */
export function rows(page, selector) {
  const texts = (all) =>
    all.map((row) =>
      [row.querySelector(".name"), ...row.querySelectorAll(".amount")]
        .map((cell) => cell.textContent)
        .join(" "),
    );
  return page.$$eval(`${selector} > *`, texts);
}

export function status(page) {
  return page.textContent("#status");
}

export function fragment(page) {
  return page.evaluate(() => location.hash);
}
