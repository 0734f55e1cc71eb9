FROM python:3.11-slim

COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt
COPY . /src/
RUN pip install --no-cache-dir --no-deps /src \
    && useradd --system tallyrow \
    && install -d -o tallyrow -m 700 /var/lib/tallyrow

USER tallyrow
ENV TALLYROW_HOME=/var/lib/tallyrow
ENTRYPOINT ["tallyrow"]
