-- Fills the topic `bids` with five seconds of an auction site's bids.
CREATE TABLE site WITH (type = 'nexmark', stream = 'bid', events = 50000);

CREATE TABLE bids WITH (
  type = 'kafka', brokers = '${BROKERS}', topic = 'bids', key = 'auction',
  properties = {'allow.auto.create.topics': true}
);

INSERT INTO bids SELECT auction, bidder, price, date_time FROM site;
