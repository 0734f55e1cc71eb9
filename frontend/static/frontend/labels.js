// Reading a tree's label and side from a photo's path, such as "North/A12/side b/IMG_0412.JPG".

const LITTER = /(^|\/)(\.|(thumbs\.db|desktop\.ini|__macosx|@eadir)(\/|$))/i;
const ONLY_SIDE = /^(?:side[ _-]*)?([ab])$/i;
const ENDS_IN_SIDE = /^(.+?)[ _-]+(?:side[ _-]*)?([ab])$/i;
const COPY_NUMBER = /\s*\(\d+\)$/;
const LAST_NUMBER = /(?<=.)[ _-]+\d+$/;
const CAMERA_NAME = /^(_?(img|dsc|dscn|dscf|dji|pxl|gopr|mvimg)[_-]?\d|\d{8}[_-]\d{6})/i;
const CAMERA_FOLDER = /^(dcim|\d{3}[a-z_][a-z0-9_]{4})$/i;
const VIDEO = /\.(mp4|mov|m4v)$/i;
const PLACING = /\.(gpx|nmea|nma|ubx|log)$|(^|\/)frames[^/]*\.(csv|tsv|txt|xlsx)$/i;

export const isVideo = (path) => VIDEO.test(path);
export const isLitter = (path) => LITTER.test(path);
const stemOf = (path) => path.split("/").at(-1).replace(/\.[^.]*$/, "").replace(COPY_NUMBER, "").trim();
export const hasCameraName = (path) => CAMERA_NAME.test(stemOf(path));

function withoutSide(name) {
  const found = name.match(ENDS_IN_SIDE);
  return found ? [found[1], found[2]] : [name, undefined];
}

/** A path's folders, less those of a camera's card; and the side, if the innermost is named for one. */
function foldersOf(path, mayBeTree) {
  const folders = path.split("/").slice(0, -1).filter((folder) => !CAMERA_FOLDER.test(folder));
  const isSide = folders.length > (mayBeTree ? 2 : 1) || /^side/i.test(folders.at(-1) ?? "");
  const side = isSide ? folders.at(-1).match(ONLY_SIDE)?.[1] : undefined;
  return [side ? folders.slice(0, -1) : folders, side];
}

export function labelOf(path, rule) {
  if (rule === "none" || PLACING.test(path)) return { tree: "", side: "whole" };
  const byFolder = rule === "folder" || rule === "path";
  const [folders, folderSide] = foldersOf(path, byFolder);
  const stem = stemOf(path);
  let tree, side;
  if (byFolder) {
    [tree, side] = withoutSide(rule === "path" && folders.length > 1 ? folders.slice(1).join("-") : (folders.at(-1) ?? ""));
    side ??= stem.match(ONLY_SIDE)?.[1] ?? withoutSide(stem)[1];
  } else {
    [tree, side] = withoutSide(stem);
    if (rule === "prefix") {
      const [shorter, earlierSide] = withoutSide(tree.replace(LAST_NUMBER, ""));
      [tree, side] = [shorter, side ?? earlierSide];
    }
  }
  return { tree: tree.trim(), side: (side ?? folderSide ?? "whole").toLowerCase() };
}

/** A drive has no labels. Folders are trees when the photos' own names don't tell trees apart. */
export function likelyRule(paths, hasRegister) {
  if (paths.some((path) => isVideo(path) || PLACING.test(path))) return "none";
  const trees = (rule) => new Set(paths.map((path) => labelOf(path, rule).tree)).size;
  const folderCount = trees("path");
  if (folderCount < 2) return hasRegister && paths.some(hasCameraName) ? "none" : "file";
  const namesRepeat = new Set(paths.map(stemOf)).size < paths.length;
  const namesAreLabels = !namesRepeat && paths.length > 4 * folderCount && !paths.some(hasCameraName);
  return namesAreLabels ? "file" : trees("folder") < folderCount ? "path" : "folder";
}
