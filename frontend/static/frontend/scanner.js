// Reading a QR tag with the phone's camera.
const LOOK_EVERY_MS = 150;

/** The tag's text, or null if `isWanted` turns false first. */
export async function scanTag(video, isWanted) {
  const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment" } });
  try {
    video.srcObject = stream;
    await video.play();
    const canvas = Object.assign(document.createElement("canvas"), { width: video.videoWidth, height: video.videoHeight });
    const pen = canvas.getContext("2d", { willReadFrequently: true });
    while (isWanted()) {
      pen.drawImage(video, 0, 0);
      const found = jsQR(pen.getImageData(0, 0, canvas.width, canvas.height).data, canvas.width, canvas.height);
      if (found?.data) return found.data;
      await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
    }
    return null;
  } finally {
    stream.getTracks().forEach((track) => track.stop());
  }
}
